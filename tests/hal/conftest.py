from bench import clock, emulator, make_emulator, network_camera, recording  # noqa: F401
