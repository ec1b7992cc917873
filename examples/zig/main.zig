//! Firmware in Zig: formatting, error unions, packed structs, odd and wide integers, vectors and hashing.
//! It is linked with examples/firmware/board.c, which starts it and gives it a console.
const std = @import("std");

extern fn board_print(text: [*:0]const u8) void;
extern fn board_exit(has_succeeded: bool) noreturn;

pub const panic = std.debug.FullPanic(stop);

fn stop(message: []const u8, _: ?usize) noreturn {
    show("panic: {s}", .{message});
    board_exit(false);
}

fn show(comptime format: []const u8, arguments: anytype) void {
    var line: [120]u8 = undefined;
    board_print(std.fmt.bufPrintZ(&line, format ++ "\n", arguments) catch "too long\n");
}

/// Hides a value from the optimizer.
fn unknown(value: anytype) @TypeOf(value) {
    var copy = value;
    return @as(*volatile @TypeOf(value), &copy).*;
}

const Control = packed struct(u24) { enabled: bool, mode: u3, divider: u13, offset: i7 };

fn start() callconv(.c) c_int {
    const control: Control = @bitCast(unknown(@as(u24, 0xF12345)));
    show("{} {} {} {}", .{ control.enabled, control.mode, control.divider, control.offset });

    var numbers: [24]i16 = undefined;
    for (&numbers, 0..) |*number, i| number.* = @mod(@as(i16, @intCast(i)) * unknown(@as(i16, 37)), 23) - 11;
    std.mem.sort(i16, &numbers, {}, std.sort.asc(i16));
    show("{any}", .{numbers[0..5]});

    const lanes: @Vector(4, u8) = unknown([4]u8{ 100, 120, 140, 160 });
    show("{}", .{@reduce(.Xor, lanes +| lanes)});
    show("{}", .{unknown(@as(u128, 1 << 100)) / unknown(@as(u128, 1_000_000_007))});
    show("{d:.3}", .{@sqrt(unknown(@as(f32, 2)))});
    show("{x}", .{std.hash.Crc32.hash(unknown(@as([]const u8, "123456789")))});
    show("{!}", .{std.fmt.parseInt(u8, unknown(@as([]const u8, "256")), 10)});
    return 0;
}

comptime {
    @export(&start, .{ .name = "main" });
}
