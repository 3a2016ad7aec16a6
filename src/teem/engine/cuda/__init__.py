"""Running rules on an NVIDIA card. Nothing here is imported until a world asks for one."""
