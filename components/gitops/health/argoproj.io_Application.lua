-- Waves wait for the platform's stages only, so that one broken tenant holds up no other.
if (obj.metadata.labels or {})["sublet/stage"] == nil then
  return {status = "Healthy"}
end
local status = obj.status or {}
if (status.sync or {}).status ~= "Synced" or (status.health or {}).status == nil then
  return {status = "Progressing", message = "Waiting for the stage to sync"}
end
return {status = status.health.status}
