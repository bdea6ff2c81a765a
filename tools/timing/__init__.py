"""The parts of tools/speed."""
