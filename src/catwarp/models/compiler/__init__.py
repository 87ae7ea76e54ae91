"""Turns a learner's plain Python into machine code that does many runs at once, one in each lane of a vector register.

A value is *uniform* if it is the same in all lanes, and otherwise *varying*. Where lanes disagree about an `if` or a
loop, both ways are taken, under a *mask* of the lanes that it concerns (Pharr & Mark, 2012). No arithmetic is
reordered, so a run gives the same bits in any lane, beside any other runs, and alone. Start at `kernel.py`.
"""
