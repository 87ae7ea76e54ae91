"""The PsychoPy window, its keyboard and its calibration."""
