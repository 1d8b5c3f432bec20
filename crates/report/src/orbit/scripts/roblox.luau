local TARGET, PLAN = $$TARGET$$, $$PLAN$$
local STEPS, ELEVATIONS, ZOOMS = $$STEPS$$, $$ELEVATIONS$$, $$ZOOMS$$
local HOLD, LEAD, SCALE = $$HOLD$$, $$LEAD$$, $$SCALE$$

local RunService, Selection = game:GetService("RunService"), game:GetService("Selection")
local camera = workspace.CurrentCamera
local target = if TARGET == "" then Selection:Get()[1] else workspace:FindFirstChild(TARGET, true)
if not (target and (target:IsA("Model") or target:IsA("BasePart"))) then
	error("Select a model or a part, or give the name of one in the workspace as the target")
end
if _G.clickcastOrbit then
	error("An orbit is running already")
end

local box, size
if target:IsA("Model") then
	box, size = target:GetBoundingBox()
else
	box, size = target.CFrame, target.Size
end
local centre, radius = box.Position, size.Magnitude / 2
if radius == 0 then
	error("The target has nothing visible to frame")
end
local look = target:GetPivot().LookVector
local heading = math.atan2(look.X, -look.Z)

local function show(step, elevation, zoom)
	local viewport = camera.ViewportSize
	local slope = math.tan(math.rad(camera.FieldOfView / 2)) * math.min(1, viewport.X / viewport.Y)
	local turn, tilt = heading + 2 * math.pi * step / STEPS, math.rad(elevation)
	local away = Vector3.new(math.sin(turn) * math.cos(tilt), math.sin(tilt), -math.cos(turn) * math.cos(tilt))
	Selection:Set({})
	camera.CameraType = Enum.CameraType.Scriptable
	camera.CFrame = CFrame.lookAt(centre + away * (radius / slope * SCALE / zoom), centre)
	camera.Focus = CFrame.new(centre)
	RunService.Heartbeat:Wait()
	RunService.Heartbeat:Wait()
end

local function fly(restore)
	local began, number = os.clock(), 0
	--[[ A glimpse of the first view signals the start in a video. ]]
	show(0, ELEVATIONS[1], ZOOMS[1])
	task.wait(HOLD / 2)
	restore()
	task.wait(HOLD * 2)
	for _, zoom in ZOOMS do
		for _, elevation in ELEVATIONS do
			for step = 0, STEPS - 1 do
				show(step, elevation, zoom)
				number += 1
				print(string.format("CLICKCAST_ORBIT view=%d t=%.3f plan=%s", number, os.clock() - began, PLAN))
				task.wait(HOLD)
			end
		end
	end
end

_G.clickcastOrbit = true
task.delay(LEAD, function()
	local kind, frame, focus, selected = camera.CameraType, camera.CFrame, camera.Focus, Selection:Get()
	local function restore()
		camera.CameraType = kind
		camera.CFrame = frame
		camera.Focus = focus
		Selection:Set(selected)
	end
	local ok, problem = pcall(fly, restore)
	_G.clickcastOrbit = nil
	restore()
	if not ok then
		error(problem, 0)
	end
	print("CLICKCAST_ORBIT done")
end)
