"""What the tests and the benchmarks share: whole labs, outside servers, every route, and simulated reactions."""
