// Deletes up to $limit links that have the type $name either way and a tag before $tag.
// Returns the properties of each one's ends.
CALL () {
  MATCH ()-[link:LINK]->() USING INDEX SEEK link:LINK(`@type`, published_tag)
  WHERE link.`@type` = $name AND link.published_tag < $tag RETURN link LIMIT $limit
  UNION
  MATCH ()-[link:LINK]->() USING INDEX SEEK link:LINK(`@reverse`, published_tag)
  WHERE link.`@reverse` = $name AND link.published_tag < $tag RETURN link LIMIT $limit
}
WITH link, properties(startNode(link)) AS start, properties(endNode(link)) AS end
DELETE link
RETURN start, end
