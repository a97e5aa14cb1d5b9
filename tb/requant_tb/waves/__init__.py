"""A short wave file around a failure, with the model's values beside the design's."""
