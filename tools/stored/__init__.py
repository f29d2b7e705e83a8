"""Makes the files of a release in tests/stored: .venv/bin/python -m tools.stored RELEASE"""
