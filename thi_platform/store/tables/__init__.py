"""Table definitions, one module a subject. A test holds them equal to what the migrations build."""
