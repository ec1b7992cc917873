# Steps until `main` itself calls `observe`, and prints the functions of the backtrace at each instruction.
python
for step in range(1000):
    frames = [gdb.newest_frame()]
    while frames[-1].name() != "main" and frames[-1].older() and len(frames) < 10:
        frames.append(frames[-1].older())
    names = [str(frame.name()) for frame in frames]
    if names == ["observe", "main"]:
        break
    print("whole:" if names[-1] == "main" else "broken:", *names)
    gdb.execute("stepi", to_string=True)
end
