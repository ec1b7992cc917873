//! Firmware in Rust: formatting, trait objects, sorting, floats and wide integers, all through `core`.
//! It is linked with examples/firmware/board.c, which starts it and gives it a console.
#![no_std]

use core::fmt::{self, Write};
use core::hint::black_box;
use core::sync::atomic::{AtomicU32, Ordering};

unsafe extern "C" {
    fn board_print(text: *const u8);
    safe fn board_exit(has_succeeded: bool) -> !;
}

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            unsafe { board_print([byte, 0].as_ptr()) }
        }
        Ok(())
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    let _ = writeln!(Console, "{info}");
    board_exit(false)
}

#[derive(Debug)]
enum Reading {
    Celsius(f32),
    Missing { since: u64 },
}

impl Reading {
    fn weight(&self) -> u64 {
        match self {
            Reading::Celsius(degrees) => *degrees as u64,
            Reading::Missing { since } => *since,
        }
    }
}

static LINES: AtomicU32 = AtomicU32::new(0);

fn show(value: &dyn fmt::Debug) {
    writeln!(Console, "{}: {value:?}", LINES.fetch_add(1, Ordering::SeqCst)).unwrap();
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let mut numbers: [i16; 24] = core::array::from_fn(|i| (i as i16 * black_box(37)) % 23 - 11);
    numbers.sort_unstable();
    show(&&numbers[..5]);

    let readings = black_box([Reading::Celsius(21.5), Reading::Missing { since: 1 << 40 }]);
    show(&readings);
    show(&readings.iter().map(Reading::weight).sum::<u64>());
    show(&((1..=black_box(30u128)).product::<u128>() / black_box(1_000_000_007)));
    show(&black_box("6.02214076e23").parse::<f64>());
    show(&black_box(u64::MAX).checked_mul(black_box(2)));
    0
}
