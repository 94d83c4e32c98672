"""The linear max-margin classifier, and the base class that it shares with the taggers."""
