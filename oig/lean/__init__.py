"""Proofs in Lean 4. The two `.lean` files here open every proof, and docs/lean.md explains them."""
