"""The window of `render_mode="human"`. pygame loads only when one is asked for."""

import os
import sys
from typing import TYPE_CHECKING

from saccadia.hal.support.arrays import Image
from saccadia.hal.support.errors import SaccadiaError

if TYPE_CHECKING:
    import pygame

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
_UNSEEN_DRIVERS = ("offscreen", "dummy", "evdev")
_LEAST_WIDTH_PX = 480


def may_have_display() -> bool:
    """Tell, without loading pygame, whether a window has a chance of opening."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, _DISPLAY_VARIABLES))


class PictureWindow:
    """A resizable window that opens with its first picture. If its user shuts it, it stays hidden.

    Raises:
        SaccadiaError: There is no display.
    """

    def __init__(self) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        # SDL would turn SIGTERM into an event, and the head would carry on.
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        import pygame

        _open_display()
        self._window: pygame.Window | None = None
        self._clock = pygame.Clock()
        self._is_shut = False

    def show(self, picture: Image | None, fps: float | None) -> None:
        """Draw `picture`, if there is a new one, and wait so as to draw at most `fps` a second."""
        import pygame

        if not pygame.display.get_init():
            # Gymnasium's own envs quit all of pygame as they close.
            self.close()
            _open_display()
        if self._window is not None:
            self._handle_events(self._window)
        if picture is None or self._is_shut:
            return
        source = pygame.surfarray.make_surface(picture.swapaxes(0, 1))
        if self._window is None:
            scale = max(1.0, _LEAST_WIDTH_PX / source.get_width())
            size = source.get_rect().scale_by(scale).size
            self._window = pygame.Window("Saccadia", size, resizable=True)
        surface = self._window.get_surface()
        place = source.get_rect().fit(surface.get_rect())
        surface.fill("black")
        surface.blit(pygame.transform.scale(source, place.size), place)
        self._clock.tick(fps or 0)
        self._window.flip()

    def close(self) -> None:
        """Close this window and no other. The next picture opens it again."""
        if self._window is not None:
            self._window.destroy()
        self._window, self._is_shut = None, False

    def _handle_events(self, window: "pygame.Window") -> None:
        import pygame

        for event in pygame.event.get(pygame.WINDOWCLOSE):
            if event.window is window:
                window.hide()
                self._is_shut = True
            else:
                pygame.event.post(event)


def _open_display() -> None:
    import pygame

    advice = 'use render_mode="rgb_array", or set SDL_VIDEODRIVER=dummy to run unseen'
    try:
        pygame.display.init()
    except pygame.error as error:
        raise SaccadiaError(f"there is no display for a window ({error}): {advice}") from None
    # With no display, SDL falls back without a word on a driver that shows nothing.
    if pygame.display.get_driver() in _UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
        pygame.display.quit()
        raise SaccadiaError(f"there is no display for a window: {advice}")
