"""The policies that the controller is compared with."""
