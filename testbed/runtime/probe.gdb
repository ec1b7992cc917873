# Prints the named integers in all frames at each of the first calls of `probe`: stop, function, name and value.
python
import re

gdb.Breakpoint("probe", internal=True).silent = True
for stop in range(60):
    gdb.execute("continue")
    if not gdb.selected_inferior().pid:
        break
    frames = [gdb.newest_frame()]
    while frames[-1].older():
        frames.append(frames[-1].older())
    for frame in frames[1:]:
        block = frame.block() if frame.function() else None
        while block:
            for symbol in block:
                if re.fullmatch(r"[lp]_\d+", symbol.name) and symbol.type.strip_typedefs().code == gdb.TYPE_CODE_INT:
                    try:
                        value = int(symbol.value(frame))
                    except gdb.error:
                        value = "unknown"
                    print("value", stop, frame.name(), symbol.name, value)
            block = None if block.function else block.superblock
end
