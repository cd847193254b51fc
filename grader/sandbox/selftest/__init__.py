"""Tests the sandbox before any student code runs: `proof` tries it, and `advice` reports."""
