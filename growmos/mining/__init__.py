"""`mine`: gathers what people have already said, so that it can become lessons."""
