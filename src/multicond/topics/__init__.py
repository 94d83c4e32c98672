"""Topic models: LDA, and MedLDA for classes and for numbers."""
