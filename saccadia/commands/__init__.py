"""One module a subcommand, each with a click command named `command`.

`--help` imports them all, so they import the rest of the package inside their functions.
"""
