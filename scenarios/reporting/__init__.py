"""Result folders, tables and report pages."""
