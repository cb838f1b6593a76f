// Returns how many links have the type $name either way, and how many of them a tag before $tag.
CALL () {
  MATCH ()-[link:LINK]->() USING INDEX SEEK link:LINK(`@type`, published_tag)
  WHERE link.`@type` = $name AND link.published_tag IS NOT NULL RETURN link
  UNION
  MATCH ()-[link:LINK]->() USING INDEX SEEK link:LINK(`@reverse`, published_tag)
  WHERE link.`@reverse` = $name AND link.published_tag IS NOT NULL RETURN link
}
RETURN count(*), count(CASE WHEN link.published_tag < $tag THEN 1 END)
