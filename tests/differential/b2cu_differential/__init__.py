"""The differential tool. Only capture.py, arguments.py, cloning.py and without_gpu.py import PyTorch or Triton."""
