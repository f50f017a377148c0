"""Typed commands and buttons. Each is declared once, on its handler: see `declaration.py`."""
