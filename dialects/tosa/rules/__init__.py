"""The rules that many operators share, and the means to write one. Each op in `ops` names those that govern it."""
