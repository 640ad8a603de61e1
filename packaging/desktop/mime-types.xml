<?xml version="1.0" encoding="UTF-8"?>
<!-- Only names that mean a trace: a double click on other JSON, CSV or SQLite files must not lead here. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-kernlane-workspace">
    <comment>kernlane workspace</comment>
    <sub-class-of type="application/json"/>
    <icon name="kernlane"/>
    <glob pattern="*.kernlane"/>
  </mime-type>
  <mime-type type="application/x-pytorch-trace">
    <comment>PyTorch profiler trace</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.pt.trace.json"/>
  </mime-type>
  <mime-type type="application/x-compressed-pytorch-trace">
    <comment>PyTorch profiler trace (gzip)</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.pt.trace.json.gz"/>
  </mime-type>
  <mime-type type="application/x-perfetto-trace">
    <comment>Perfetto trace</comment>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
  </mime-type>
  <mime-type type="application/x-xspace-profile">
    <comment>XSpace profile</comment>
    <glob pattern="*.xplane.pb"/>
  </mime-type>
</mime-info>
