<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-flamebook-view">
    <comment>Flamebook view</comment>
    <sub-class-of type="application/json"/>
    <glob pattern="*.flamebook"/>
  </mime-type>
  <mime-type type="application/x-flamebook-profile">
    <comment>Performance profile</comment>
    <glob pattern="*.pprof"/>
    <glob pattern="*.pb.gz" weight="60"/>
    <glob pattern="*.folded"/>
    <glob pattern="*.cpuprofile"/>
    <glob pattern="*.heapprofile"/>
    <glob pattern="*.heapsnapshot"/>
    <glob pattern="*.speedscope.json" weight="60"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
    <glob pattern="*.jfr"/>
    <glob pattern="perf.data"/>
  </mime-type>
</mime-info>
