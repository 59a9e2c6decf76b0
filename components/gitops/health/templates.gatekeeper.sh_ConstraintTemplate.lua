if (obj.status or {}).created then
  return {status = "Healthy"}
end
return {status = "Progressing", message = "Waiting for Gatekeeper"}
