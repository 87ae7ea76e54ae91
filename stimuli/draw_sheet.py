"""Draw all 64 stimuli on one sheet, in the folder where you run this."""

import catwarp

DESIGN = "aha-goldstone-1"  # or the path of your own

catwarp.stimulus_sheet(DESIGN).savefig("stimuli.pdf")
print("Wrote stimuli.pdf")
