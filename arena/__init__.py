"""Engine-vs-engine tournaments for Connect Four and its relatives."""
