"""Questions in R's notation, which `infer`, `report` and `power` share. Start at `formula.py`."""
