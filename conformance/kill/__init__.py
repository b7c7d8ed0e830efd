"""The kill harness: workloads run while faults strike, and their recorded history is checked afterwards."""
