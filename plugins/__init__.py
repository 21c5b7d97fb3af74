"""The built-in architectures. They register through entry points, like anyone's."""
