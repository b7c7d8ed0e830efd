"""One module per area. Every public class that one defines is a `Workload`, and runs in every trial."""
