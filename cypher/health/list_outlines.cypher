// Returns those of the datasets $ids that are plain, each as [id, summary, the times of its last
// $limit versions, the ids of its last write and of its job's last few runs since, whether anything
// else defines it]. It is plain if no run writes it, or if those of one batch job do.
UNWIND $ids AS id
MATCH (dataset:Dataset {id: id})
WHERE dataset.summary IS NOT NULL
WITH id, dataset, [(dataset)<-[:WRITES]-(job) WHERE job.runs > 0 | job][..2] AS jobs, COLLECT {
  MATCH (version:Version)
  USING INDEX SEEK version:Version(dataset, time)
  WHERE version.dataset = id AND version.time IS NOT NULL
  RETURN version ORDER BY version.dataset DESC, version.time DESC LIMIT $limit
} AS versions
WHERE CASE size(jobs)
  WHEN 0 THEN size(versions) = 0
  WHEN 1 THEN versions[0].run_id <> '' AND jobs[0].deleted_until IS NULL
    AND all(version IN versions WHERE version.streaming_since IS NULL)
  ELSE false END
WITH id, dataset, jobs, versions, jobs[0].id AS job, versions[0].time AS written,
  [version IN versions[..1] | version.statement] AS last_write
WITH id, dataset, jobs, versions, last_write,
CASE WHEN jobs[0].state = 'COMPLETE' AND jobs[0].run_id = versions[0].run_id THEN [] ELSE COLLECT {
  MATCH (run:Run)
  USING INDEX SEEK run:Run(job, time)
  WHERE run.job = job AND run.time >= written
  RETURN run.id ORDER BY run.job DESC, run.time DESC, run.run_id DESC LIMIT $limit - 1
} END AS runs
RETURN collect([id, dataset.summary, [version IN versions | version.time],
  last_write + [run IN runs WHERE NOT run IN last_write],
  COUNT { (dataset)<-[:DESCRIBES|WRITES]-() } > size(jobs)])
