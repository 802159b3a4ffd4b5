"""What every floor needs: errors, settings, plug-ins, files and tables."""
