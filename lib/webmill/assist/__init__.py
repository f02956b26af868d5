"""Help for someone who searches: keyword suggestions and reading plans."""
