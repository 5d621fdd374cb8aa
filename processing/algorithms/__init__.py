"""One algorithm a file, named after its id. Heavy imports wait inside `execute`."""
