"""Checked proofs and refutations, one script a claim. ``python -m proofs`` runs them all."""
