"""The parts of jobs.py."""
