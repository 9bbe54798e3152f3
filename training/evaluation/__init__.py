"""`comvas evaluate`: collect each system's answers, have them read, and measure."""
