"""The two papers as numerics: saliency, gaze model, fitting, search. No devices, no clock."""
