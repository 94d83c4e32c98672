"""What a fitted ensemble can be asked: fills, draws, quantiles, surprise and reasons."""
