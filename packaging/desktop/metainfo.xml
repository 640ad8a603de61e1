<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>invalid.kernlane.kernlane</id>
  <name>kernlane</name>
  <summary>View and compare traces of ML accelerators</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Drop two runs on the window, cut them to the measured iteration, and see which kernels got slower, why, and
      whether it is more than noise. The command line prints the same tables for scripts and CI.
    </p>
    <p>
      It reads the traces of the PyTorch profiler, Nsight Systems, rocprof, Perfetto, JAX, Triton, Tenstorrent and
      Ascend.
    </p>
  </description>
  <launchable type="desktop-id">kernlane.desktop</launchable>
  <provides>
    <binary>kernlane</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
