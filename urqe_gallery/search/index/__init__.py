"""What ranking reads, held in memory and kept level with the library."""
