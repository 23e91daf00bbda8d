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
    <glob pattern="*.folded"/>
    <glob pattern="*.cpuprofile"/>
    <glob pattern="*.heapprofile"/>
    <glob pattern="*.heapsnapshot"/>
    <glob pattern="*.speedscope.json" weight="60"/>
    <glob pattern="*.pftrace"/>
    <glob pattern="*.perfetto-trace"/>
    <glob pattern="*.jfr"/>
    <glob pattern="*.collapsed"/>
    <glob pattern="*.prof"/>
    <glob pattern="*.pstats"/>
    <glob pattern="*.pyisession"/>
    <glob pattern="*.austin"/>
    <glob pattern="*.perf.data"/>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old"/>
    <glob pattern="trace.out"/>
    <glob pattern="cachegrind.out.*" weight="60"/>
    <glob pattern="callgrind.out.*" weight="60"/>
    <glob pattern="massif.out.*" weight="60"/>
    <glob pattern="jeprof.*.heap"/>
    <glob pattern="stackprof-*.dump"/>
  </mime-type>
  <!-- A file manager that finds gzip's first bytes passes over a type that does not derive from it. -->
  <mime-type type="application/x-flamebook-gzipped-profile">
    <comment>Performance profile</comment>
    <sub-class-of type="application/gzip"/>
    <glob pattern="*.pb.gz" weight="60"/>
    <glob pattern="memory-report.json.gz"/>
  </mime-type>
</mime-info>
