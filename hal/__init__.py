"""Head and camera contracts, geometry, limits, and the devices behind them."""
