"""The embodied controller, baseline policies, the Gymnasium env and the tools around a run."""
