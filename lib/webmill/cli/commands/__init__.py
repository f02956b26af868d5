"""One module for each command, holding a function (or a group of commands) of the same name."""
