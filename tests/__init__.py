import os

if os.name == "nt":  # Without a screen, Qt finds no fonts there by itself.
    os.environ.setdefault("QT_QPA_FONTDIR", os.environ["WINDIR"] + "/Fonts")
