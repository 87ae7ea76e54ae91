"""What `infer` would find in studies that have not been run, from a pool of simulated people. `power` uses this."""
