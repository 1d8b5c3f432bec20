#!/usr/bin/env python3
"""Small clips that each hold one ordinary thing, such as a moving pointer or a typed phrase.

    evidence-small-clips.py OUT_DIR [NAME ...]

Needs Pillow >= 10.1 and ffmpeg with libx264 ($FFMPEG overrides the binary).
evidence-small.mjs has the right result for each clip. slow.gif is only timed.
"""
import argparse
import functools
import math
import os
import random
import subprocess

from PIL import Image, ImageDraw, ImageFont

W, H = 960, 600
BODY, LARGE, HUGE = (ImageFont.load_default(size) for size in (18, 26, 48))
WORDS = "order total ship card name street invoice paid open draft".split()


@functools.cache
def text_page(width, height, lines, seed):
    im, rng = Image.new("RGB", (width, height), "white"), random.Random(seed)
    d = ImageDraw.Draw(im)
    for line in range(lines):
        d.text((40, 150 + line * 40), " ".join(rng.choice(WORDS) for _ in range(8)), "#222", BODY)
    return im


def page(width=W, height=H, lines=9, seed=1):
    """A page of text, and a pen to draw on it."""
    im = text_page(width, height, lines, seed).copy()
    return im, ImageDraw.Draw(im)


def clamp(share):
    return min(1, max(0, share))


def ease_in_out(share):
    share = clamp(share)
    return share * share * (3 - 2 * share)


def ease_out(share):
    return 1 - (1 - clamp(share)) ** 3


def with_pointer(x, y):
    im, d = page()
    outline = [(0, 0), (0, 17), (4, 13), (7, 19), (10, 18), (7, 12), (12, 12)]
    d.polygon([(x + dx, y + dy) for dx, dy in outline], "black")
    return im


# Each of these takes a time in seconds, and gives the frame.

def dwell(t):
    """Eight brief pages, then an error for 12 of 20 s."""
    if not 5.8 <= t < 17.8:
        return page(seed=0 if t < 1 else 1 + int((t - 1) / 0.6) if t < 5.8 else 11)[0]
    im, d = page(lines=0)
    d.line([(40 + i * 8, 350 + 120 * math.sin(i / 6)) for i in range(110)], "#07a", 3)
    d.text((40, 150), "ERROR: disk full", "#c00", LARGE)
    return im


def pointer(t):
    """Only a mouse pointer moves, in slow and quick strokes."""
    stops = [(700, 500), (720, 420), (100, 60), (160, 90), (880, 560), (800, 300), (780, 120), (620, 80)]
    stroke = min(int(t / 1.1), 6)
    share = ease_in_out((t - stroke * 1.1) / (0.35 if stroke % 2 else 0.8))
    return with_pointer(*(a + (b - a) * share for a, b in zip(stops[stroke], stops[stroke + 1])))


def pause(t):
    """A pointer moves steadily, and rests for 0.5 s on the way."""
    return with_pointer(100 + 150 * (min(t, 1.5) + max(0, min(t, 3.5) - 2)), 60)


def typing(t):
    """One phrase, typed unevenly."""
    phrase, rng, at, typed = "hello from a person typing", random.Random(3), 0.5, ""
    for letter in phrase:
        at += rng.choice([0.08, 0.12, 0.17, 0.25, 0.4])
        if at < t:
            typed += letter
    im, d = page()
    d.rectangle((40, 40, 600, 90), outline="#46c")
    d.text((50, 50), typed, "black", LARGE)
    x = 52 + d.textlength(typed, LARGE)
    d.rectangle((x, 50, x + 1, 80), "black")
    return im


def ticker(t):
    """A number changes each second."""
    im, d = page()
    d.text((800, 20), f"CPU {random.Random(int(t)).randint(10, 99)}%", "black", BODY)
    return im


def zoom(t):
    """One eased zoom."""
    factor = 1 + 0.8 * ease_out((t - 1) / 1.5)
    w, h = W / factor, H / factor
    x, y = (W - w) * 0.1, (H - h) * 0.5
    return page()[0].resize((W, H), Image.BICUBIC, (x, y, x + w, y + h))


def keyboard(t):
    """A keyboard slides in and out, and the page scrolls with it."""
    share = ease_out((t - 1) / 0.4) - ease_out((t - 4) / 0.4)
    scrolled, top = int(150 * share), H - 260 * share
    im = page(height=1400, lines=30)[0].crop((0, scrolled, W, scrolled + H))
    d = ImageDraw.Draw(im)
    d.rectangle((0, top, W, H), "#ddd")
    for i, letter in enumerate("QWERTYUIOPASDFGHJKLZXCVBNM"):
        x, y = 20 + i % 10 * 92, top + 20 + i // 10 * 76
        d.rounded_rectangle((x, y, x + 80, y + 64), 8, "white")
        d.text((x + 28, y + 16), letter, "black", LARGE)
    return im


def toast(t):
    """A toast slides in, stays and slides out."""
    im, d = page(500, 240, lines=2)
    y = int(-80 + 110 * (ease_out((t - 0.5) / 0.35) - ease_in_out((t - 3.5) / 0.2)))
    d.rounded_rectangle((60, y, 440, y + 70), 8, "#eef", "#88a")
    d.text((90, y + 10), "Payment failed", "#a00", LARGE)
    d.text((90, y + 44), "Try another card, or call your bank", "#444", BODY)
    return im


def stars(t):
    """A falling star field."""
    im, rng = Image.new("RGB", (240, 320), "black"), random.Random(1)
    d = ImageDraw.Draw(im)
    for _ in range(100):
        x, y, speed = rng.random() * 240, rng.random() * 320, 60 + rng.random() * 90
        y = (y + speed * t) % 320
        d.rectangle((x, y, x + 1, y + 1), "#8af")
    return im


def caret(t):
    """A phone's caret, which fades in and out, at three pixels to the point."""
    im, d = page()
    d.text((101, 45), "Flat", "#777", HUGE)
    opacity = clamp(abs(t % 1 - 0.5) * 6 - 1)
    im.paste((50, 100, 220), (100, 40, 106, 103), Image.new("L", (6, 63), int(255 * opacity)))
    return im


def slow(t):
    """A small square moves over a large, empty page."""
    im, d = page(1200, 800, lines=0)
    d.rectangle((20 + t * 50, 400, 32 + t * 50, 412), "black")
    return im


# name: (draw, seconds, frames a second)
CLIPS = {
    "dwell.mp4": (dwell, 20, 30), "pointer.mp4": (pointer, 8, 30), "pause.mp4": (pause, 4, 30),
    "typing.mp4": (typing, 7, 30), "ticker.mp4": (ticker, 20, 10), "zoom.mp4": (zoom, 4, 30),
    "keyboard.mp4": (keyboard, 5, 60), "toast.mp4": (toast, 5, 30), "stars.gif": (stars, 8, 30),
    "caret3x.mp4": (caret, 5, 30), "slow.gif": (slow, 20, 25),
}


def build(out, name):
    draw, seconds, fps = CLIPS[name]
    width, height = draw(0).size
    codec = (["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"] if name.endswith(".gif")
             else ["-pix_fmt", "yuv420p", "-crf", "20", "-preset", "veryfast"])
    encoder = subprocess.Popen(
        [os.environ.get("FFMPEG", "ffmpeg"), "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24",
         "-s", f"{width}x{height}", "-r", str(fps), "-i", "-", *codec, os.path.join(out, name)],
        stdin=subprocess.PIPE)
    for f in range(seconds * fps):
        encoder.stdin.write(draw(f / fps).tobytes())
    encoder.stdin.close()
    if encoder.wait():
        raise SystemExit(f"ffmpeg failed on {name}")
    print(name, flush=True)


def main():
    p = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    p.add_argument("out")
    p.add_argument("names", nargs="*", help="of: " + ", ".join(CLIPS))
    a = p.parse_args()
    if unknown := [name for name in a.names if name not in CLIPS]:
        p.error("unknown clip: " + ", ".join(unknown))
    os.makedirs(a.out, exist_ok=True)
    for name in a.names or CLIPS:
        build(a.out, name)


if __name__ == "__main__":
    main()
