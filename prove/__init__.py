"""Proves the rules of docs/rules.md with Z3. Run it as `make prove` or `python3 -m prove`."""
