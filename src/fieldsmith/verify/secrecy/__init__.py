"""Follows secrecy through a binary, bit by bit, as the emulator runs it."""
